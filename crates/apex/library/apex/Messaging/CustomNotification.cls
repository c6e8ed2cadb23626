// As in a test on the platform, it is checked and goes nowhere.
global class CustomNotification {
    String notificationTypeId, senderId, title, body, targetId, targetPageRef;

    global CustomNotification() {}

    global void setNotificationTypeId(String value) { notificationTypeId = value; }
    global void setSenderId(String value) { senderId = value; }
    global void setTitle(String value) { title = value; }
    global void setBody(String value) { body = value; }
    global void setTargetId(String value) { targetId = value; }
    global void setTargetPageRef(String value) { targetPageRef = value; }

    global void send(Set<String> users) {
        if (!Test.isRunningTest()) {
            Internal.unsupported('sending a notification outside a test');
        } else if (notificationTypeId == null || title == null || body == null || (targetId ?? targetPageRef) == null) {
            throw new HandledException('A notification needs a type, a title, a body and a target');
        }
    }
}
