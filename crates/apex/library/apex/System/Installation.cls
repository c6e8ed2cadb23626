global interface InstallHandler {
    void onInstall(InstallContext context);
}

global interface InstallContext {
    Id organizationId();
    Id installerId();
    Boolean isUpgrade();
    Boolean isPush();
    Version previousVersion();
}

global interface UninstallHandler {
    void onUninstall(UninstallContext context);
}

global interface UninstallContext {
    Id organizationId();
    Id uninstallerId();
}

public class Installation implements InstallContext, UninstallContext {
    Version previous;
    Boolean isPushed;

    public Installation(Version previous, Boolean isPushed) {
        this.previous = previous;
        this.isPushed = isPushed;
    }

    global Id organizationId() { return UserInfo.getOrganizationId(); }
    global Id installerId() { return UserInfo.getUserId(); }
    global Id uninstallerId() { return UserInfo.getUserId(); }
    global Boolean isUpgrade() { return previous != null; }
    global Boolean isPush() { return isPushed; }
    global Version previousVersion() { return previous; }
}

global interface SandboxPostCopy {
    void runApexClass(SandboxContext context);
}

global interface SandboxContext {
    Id organizationId();
    Id sandboxId();
    String sandboxName();
}

public class SandboxCopy implements SandboxContext {
    Id organization, sandbox;
    String name;

    public SandboxCopy(Id organization, Id sandbox, String name) {
        this.organization = organization;
        this.sandbox = sandbox;
        this.name = name;
    }

    global Id organizationId() { return organization; }
    global Id sandboxId() { return sandbox; }
    global String sandboxName() { return name; }
}
