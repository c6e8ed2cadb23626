// Code can build a deployment, and a test can make up its result, but nothing is deployed.
global class Operations {
    global static Id enqueueDeployment(DeployContainer container, DeployCallback callback) {
        if (!Test.isRunningTest()) {
            Internal.unsupported('deploying metadata');
        }
        throw new AsyncException('Metadata cannot be deployed from within a test');
    }
}

global abstract class Metadata {
    global String fullName;
}

global class CustomMetadata extends Metadata {
    global String description, label;
    global Boolean protected_x;
    global List<CustomMetadataValue> values = new List<CustomMetadataValue>();

    global CustomMetadata() {}
}

global class CustomMetadataValue {
    global String field;
    global Object value;

    global CustomMetadataValue() {}
}

global class DeployContainer {
    List<Metadata> components = new List<Metadata>();

    global DeployContainer() {}

    global void addMetadata(Metadata component) {
        components.add(component);
    }

    global List<Metadata> getMetadata() {
        return components;
    }
}

global interface DeployCallback {
    void handleResult(DeployResult result, DeployCallbackContext context);
}

global virtual class DeployCallbackContext {
    global DeployCallbackContext() {}

    global virtual Id getCallbackJobId() {
        return null;
    }
}

global enum DeployStatus { Canceled, Canceling, Failed, InProgress, Pending, Succeeded, SucceededPartial }

global enum DeployProblemType { Error, Info, Warning }

global class DeployResult {
    global Id id;
    global DeployStatus status;
    global Boolean success, done, checkOnly, ignoreWarnings, rollbackOnError;
    global String errorMessage, stateDetail, createdByName, canceledByName;
    global Id createdBy, canceledBy;
    global Datetime createdDate, startDate, completedDate, lastModifiedDate;
    global Integer numberComponentErrors, numberComponentsDeployed, numberComponentsTotal;
    global DeployDetails details;

    global DeployResult() {}
}

global class DeployDetails {
    global List<DeployMessage> componentFailures = new List<DeployMessage>(), componentSuccesses = new List<DeployMessage>();

    global DeployDetails() {}
}

global class DeployMessage {
    global Id id;
    global String componentType, fileName, fullName, problem;
    global DeployProblemType problemType;
    global Boolean changed, created, deleted, success;
    global Integer columnNumber, lineNumber;
    global Datetime createdDate;

    global DeployMessage() {}
}
