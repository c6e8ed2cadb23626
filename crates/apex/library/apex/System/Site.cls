// No request ever comes through a site, so each of these gives what it does outside one.
global class Site {
    global static String getAnalyticsTrackingCode() { return null; }
    global static String getDomain() { return null; }
    global static String getMasterLabel() { return null; }
    global static String getName() { return null; }
    global static String getOriginalUrl() { return null; }
    global static String getSiteType() { return null; }
    global static String getSiteTypeLabel() { return null; }
    global static Id getSiteId() { return null; }
    global static Id getAdminId() { return null; }
    global static String getAdminEmail() { return ''; }
    global static String getBaseCustomUrl() { return ''; }
    global static String getBaseInsecureUrl() { return ''; }
    global static String getBaseRequestUrl() { return ''; }
    global static String getBaseSecureUrl() { return ''; }
    global static String getBaseUrl() { return ''; }
    global static String getErrorDescription() { return ''; }
    global static String getErrorMessage() { return ''; }
    global static String getPathPrefix() { return ''; }
    global static Boolean isLoginEnabled() { return false; }
    global static Boolean isPasswordExpired() { return false; }
    global static Boolean isRegistrationEnabled() { return false; }

    global class ExternalUserCreateException extends Exception {}
}

global class Network {
    global static String getNetworkId() { return null; }
}
