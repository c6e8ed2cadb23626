global class ApexPages {
    static PageReference page = Test.isRunningTest() ? new PageReference('') : null;
    static List<ApexPages.Message> messages = new List<ApexPages.Message>();

    global static PageReference currentPage() {
        return page;
    }

    global static void addMessage(ApexPages.Message message) {
        if (page == null) {
            throw new FinalException('ApexPages.addMessage can only be called from a Visualforce page');
        }
        if (!messages.contains(message)) {
            messages.add(message);
        }
    }

    global static void addMessages(Exception thrown) {
        DmlException refusal = thrown instanceof DmlException ? (DmlException) thrown : null;
        Integer rows = refusal?.getNumDml() ?? 0;
        for (Integer i = 0; i < Math.max(rows, 1); i++) {
            addMessage(new ApexPages.Message(ApexPages.Severity.ERROR, rows == 0 ? thrown.getMessage() : refusal.getDmlMessage(i)));
        }
    }

    global static List<ApexPages.Message> getMessages() {
        return messages.clone();
    }

    global static Boolean hasMessages() {
        return !messages.isEmpty();
    }

    global static Boolean hasMessages(ApexPages.Severity wanted) {
        for (ApexPages.Message message : messages) {
            if (message.severity == wanted) {
                return true;
            }
        }
        return false;
    }
}
