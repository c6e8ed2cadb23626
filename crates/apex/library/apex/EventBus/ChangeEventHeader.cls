global class ChangeEventHeader {
    global List<String> changedFields = new List<String>();
    global String changeOrigin;
    global String changeType;
    global Long commitNumber;
    global Long commitTimestamp;
    global String commitUser;
    global List<String> diffFields = new List<String>();
    global String entityName;
    global List<String> nulledFields = new List<String>();
    global List<String> recordIds = new List<String>();
    global Integer sequenceNumber;
    global String transactionKey;

    global ChangeEventHeader() {}

    global List<String> getChangedFields() { return changedFields; }
    global String getChangeOrigin() { return changeOrigin; }
    global String getChangeType() { return changeType; }
    global Long getCommitNumber() { return commitNumber; }
    global Long getCommitTimestamp() { return commitTimestamp; }
    global String getCommitUser() { return commitUser; }
    global List<String> getDiffFields() { return diffFields; }
    global String getEntityName() { return entityName; }
    global List<String> getNulledFields() { return nulledFields; }
    global List<String> getRecordIds() { return recordIds; }
    global Integer getSequenceNumber() { return sequenceNumber; }
    global String getTransactionKey() { return transactionKey; }
}
