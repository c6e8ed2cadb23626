global class InboundEmail {
    global List<BinaryAttachment> binaryAttachments;
    global List<String> ccAddresses;
    global String fromAddress, fromName;
    global List<Header> headers;
    global String htmlBody, plainTextBody;
    global Boolean htmlBodyIsTruncated, plainTextBodyIsTruncated;
    global String inReplyTo, messageId, replyTo, subject;
    global List<String> references;
    global List<TextAttachment> textAttachments;
    global List<String> toAddresses;

    global InboundEmail() {}

    global class BinaryAttachment {
        global Blob body;
        global String fileName, mimeTypeSubType;
        global List<Header> headers;

        global BinaryAttachment() {}
    }

    global class TextAttachment {
        global String body, charset, fileName, mimeTypeSubType;
        global Boolean bodyIsTruncated;
        global List<Header> headers;

        global TextAttachment() {}
    }

    global class Header {
        global String name, value;

        global Header() {}
    }
}

global class InboundEnvelope {
    global String fromAddress, toAddress;

    global InboundEnvelope() {}
}

global class InboundEmailResult {
    global String message;
    global Boolean success;

    global InboundEmailResult() {}
}

global interface InboundEmailHandler {
    InboundEmailResult handleInboundEmail(InboundEmail email, InboundEnvelope envelope);
}
