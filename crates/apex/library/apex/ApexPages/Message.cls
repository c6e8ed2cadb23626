global enum Severity { FATAL, ERROR, WARNING, INFO, CONFIRM }

global class Message {
    Severity severity;
    String summary, detail, componentLabel;

    global Message(Severity severity, String summary) {
        this(severity, summary, null, null);
    }

    global Message(Severity severity, String summary, String detail) {
        this(severity, summary, detail, null);
    }

    global Message(Severity severity, String summary, String detail, String componentLabel) {
        this.severity = severity;
        this.summary = summary;
        this.detail = detail;
        this.componentLabel = componentLabel;
    }

    global Severity getSeverity() { return severity; }
    global String getSummary() { return summary; }
    global String getDetail() { return detail ?? summary; }
    global String getComponentLabel() { return componentLabel; }

    global override Boolean equals(Object other) {
        Message that = other instanceof Message ? (Message) other : null;
        return severity == that?.severity && summary == that?.summary && detail == that?.detail;
    }

    global override Integer hashCode() {
        return toString().toLowerCase().hashCode();
    }

    global override String toString() {
        return 'ApexPages.Message["' + summary + '"]';
    }
}
