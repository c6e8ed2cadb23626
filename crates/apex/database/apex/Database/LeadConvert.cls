global class LeadConvert {
    global Id leadId;
    global Id accountId;
    global Id contactId;
    global Id opportunityId;
    global Id ownerId;
    global String convertedStatus;
    global String opportunityName;
    global Boolean doNotCreateOpportunity = false;
    global Boolean overwriteLeadSource = false;
    global Boolean sendNotificationEmail = false;

    global LeadConvert() {}

    global Id getLeadId() { return leadId; }
    global void setLeadId(Id leadId) { this.leadId = leadId; }
    global Id getAccountId() { return accountId; }
    global void setAccountId(Id accountId) { this.accountId = accountId; }
    global Id getContactId() { return contactId; }
    global void setContactId(Id contactId) { this.contactId = contactId; }
    global Id getOpportunityId() { return opportunityId; }
    global void setOpportunityId(Id opportunityId) { this.opportunityId = opportunityId; }
    global Id getOwnerId() { return ownerId; }
    global void setOwnerId(Id ownerId) { this.ownerId = ownerId; }
    global String getConvertedStatus() { return convertedStatus; }
    global void setConvertedStatus(String convertedStatus) { this.convertedStatus = convertedStatus; }
    global String getOpportunityName() { return opportunityName; }
    global void setOpportunityName(String opportunityName) { this.opportunityName = opportunityName; }
    global Boolean isDoNotCreateOpportunity() { return doNotCreateOpportunity; }
    global void setDoNotCreateOpportunity(Boolean doNotCreateOpportunity) { this.doNotCreateOpportunity = doNotCreateOpportunity; }
    global Boolean isOverwriteLeadSource() { return overwriteLeadSource; }
    global void setOverwriteLeadSource(Boolean overwriteLeadSource) { this.overwriteLeadSource = overwriteLeadSource; }
    global Boolean isSendNotificationEmail() { return sendNotificationEmail; }
    global void setSendNotificationEmail(Boolean sendNotificationEmail) { this.sendNotificationEmail = sendNotificationEmail; }
}

global class LeadConvertResult {
    Id leadId;
    Id accountId;
    Id contactId;
    Id opportunityId;
    Boolean success;
    List<Error> errors = new List<Error>();

    global Id getLeadId() { return leadId; }
    global Id getAccountId() { return accountId; }
    global Id getContactId() { return contactId; }
    global Id getOpportunityId() { return opportunityId; }
    global Boolean isSuccess() { return success; }
    global List<Error> getErrors() { return errors; }
}
