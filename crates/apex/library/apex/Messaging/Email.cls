global virtual class Email {
    global Boolean bccSender = false;
    global String emailPriority;
    global String replyTo;
    global Boolean saveAsActivity = true;
    global String senderDisplayName;
    global String subject;
    global Boolean useSignature = true;

    global Boolean getBccSender() { return bccSender; }
    global void setBccSender(Boolean value) { bccSender = value; }
    global String getEmailPriority() { return emailPriority; }
    global void setEmailPriority(String value) { emailPriority = value; }
    global String getReplyTo() { return replyTo; }
    global void setReplyTo(String value) { replyTo = value; }
    global Boolean getSaveAsActivity() { return saveAsActivity; }
    global void setSaveAsActivity(Boolean value) { saveAsActivity = value; }
    global String getSenderDisplayName() { return senderDisplayName; }
    global void setSenderDisplayName(String value) { senderDisplayName = value; }
    global String getSubject() { return subject; }
    global void setSubject(String value) { subject = value; }
    global Boolean getUseSignature() { return useSignature; }
    global void setUseSignature(Boolean value) { useSignature = value; }
}

global class SingleEmailMessage extends Email {
    global List<String> bccAddresses;
    global List<String> ccAddresses;
    global List<String> toAddresses;
    global String charset;
    global List<Id> documentAttachments;
    global List<String> entityAttachments;
    global List<EmailFileAttachment> fileAttachments;
    global String htmlBody;
    global String inReplyTo;
    global Boolean oneClickPost = false;
    global String optOutPolicy;
    global Id orgWideEmailAddressId;
    global String plainTextBody;
    global String references;
    global Id targetObjectId;
    global Id templateId;
    global Boolean treatBodiesAsTemplate = false;
    global Boolean treatTargetObjectAsRecipient = true;
    global String unsubscribeComment;
    global List<String> unsubscribeUrls;
    global Id whatId;

    global SingleEmailMessage() {}

    global List<String> getBccAddresses() { return bccAddresses; }
    global void setBccAddresses(List<String> value) { bccAddresses = value; }
    global List<String> getCcAddresses() { return ccAddresses; }
    global void setCcAddresses(List<String> value) { ccAddresses = value; }
    global List<String> getToAddresses() { return toAddresses; }
    global void setToAddresses(List<String> value) { toAddresses = value; }
    global String getCharset() { return charset; }
    global void setCharset(String value) { charset = value; }
    global List<Id> getDocumentAttachments() { return documentAttachments; }
    global void setDocumentAttachments(List<Id> value) { documentAttachments = value; }
    global List<String> getEntityAttachments() { return entityAttachments; }
    global void setEntityAttachments(List<String> value) { entityAttachments = value; }
    global List<EmailFileAttachment> getFileAttachments() { return fileAttachments; }
    global void setFileAttachments(List<EmailFileAttachment> value) { fileAttachments = value; }
    global String getHtmlBody() { return htmlBody; }
    global void setHtmlBody(String value) { htmlBody = value; }
    global String getInReplyTo() { return inReplyTo; }
    global void setInReplyTo(String value) { inReplyTo = value; }
    global Boolean getOneClickPost() { return oneClickPost; }
    global void setOneClickPost(Boolean value) { oneClickPost = value; }
    global String getOptOutPolicy() { return optOutPolicy; }
    global void setOptOutPolicy(String value) { optOutPolicy = value; }
    global Id getOrgWideEmailAddressId() { return orgWideEmailAddressId; }
    global void setOrgWideEmailAddressId(Id value) { orgWideEmailAddressId = value; }
    global String getPlainTextBody() { return plainTextBody; }
    global void setPlainTextBody(String value) { plainTextBody = value; }
    global String getReferences() { return references; }
    global void setReferences(String value) { references = value; }
    global Id getTargetObjectId() { return targetObjectId; }
    global void setTargetObjectId(Id value) { targetObjectId = value; }
    global Id getTemplateId() { return templateId; }
    global void setTemplateId(Id value) { templateId = value; }
    global Boolean getTreatBodiesAsTemplate() { return treatBodiesAsTemplate; }
    global void setTreatBodiesAsTemplate(Boolean value) { treatBodiesAsTemplate = value; }
    global Boolean getTreatTargetObjectAsRecipient() { return treatTargetObjectAsRecipient; }
    global void setTreatTargetObjectAsRecipient(Boolean value) { treatTargetObjectAsRecipient = value; }
    global String getUnsubscribeComment() { return unsubscribeComment; }
    global void setUnsubscribeComment(String value) { unsubscribeComment = value; }
    global List<String> getUnsubscribeUrls() { return unsubscribeUrls; }
    global void setUnsubscribeUrls(List<String> value) { unsubscribeUrls = value; }
    global Id getWhatId() { return whatId; }
    global void setWhatId(Id value) { whatId = value; }
    global Boolean isTreatBodiesAsTemplate() { return treatBodiesAsTemplate; }
    global Boolean isTreatTargetObjectAsRecipient() { return treatTargetObjectAsRecipient; }
}

global class MassEmailMessage extends Email {
    global String description;
    global List<Id> targetObjectIds;
    global Id templateId;
    global List<Id> whatIds;

    global MassEmailMessage() {}

    global String getDescription() { return description; }
    global void setDescription(String value) { description = value; }
    global List<Id> getTargetObjectIds() { return targetObjectIds; }
    global void setTargetObjectIds(List<Id> value) { targetObjectIds = value; }
    global Id getTemplateId() { return templateId; }
    global void setTemplateId(Id value) { templateId = value; }
    global List<Id> getWhatIds() { return whatIds; }
    global void setWhatIds(List<Id> value) { whatIds = value; }
}

global class EmailFileAttachment {
    global Blob body;
    global String contentType;
    global String fileName;
    global Boolean inline = false;

    global EmailFileAttachment() {}

    global Blob getBody() { return body; }
    global void setBody(Blob value) { body = value; }
    global String getContentType() { return contentType; }
    global void setContentType(String value) { contentType = value; }
    global String getFileName() { return fileName; }
    global void setFileName(String value) { fileName = value; }
    global Boolean getInline() { return inline; }
    global void setInline(Boolean value) { inline = value; }
}
