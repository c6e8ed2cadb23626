// An email is checked and counted, and goes nowhere, as in a test on the platform.
global class Messaging {
    global static List<Messaging.SendEmailResult> sendEmail(List<Messaging.Email> emails) {
        return sendEmail(emails, true);
    }

    global static List<Messaging.SendEmailResult> sendEmail(List<Messaging.Email> emails, Boolean allOrNothing) {
        if (!Test.isRunningTest()) {
            Internal.unsupported('sending an email outside a test');
        }
        if (!emails.isEmpty() && ++Limits.emailInvocations > Limits.getLimitEmailInvocations()) {
            Internal.overLimit('Too many Email Invocations: ' + Limits.emailInvocations);
        }
        List<Messaging.SendEmailResult> results = new List<Messaging.SendEmailResult>();
        for (Messaging.Email email : emails) {
            Messaging.SendEmailError error = email instanceof Messaging.SingleEmailMessage ? check((Messaging.SingleEmailMessage) email) : null;
            if (error != null && allOrNothing) {
                String cause = error.statusCode + ', ' + error.message + ': []';
                throw new EmailException('SendEmail failed. First exception on row ' + results.size() + '; first error: ' + cause);
            }
            results.add(new Messaging.SendEmailResult(error));
        }
        return results;
    }

    global static void reserveSingleEmailCapacity(Integer count) {
        reserve(OrgLimits.all.get('SingleEmail'), count);
    }

    global static void reserveMassEmailCapacity(Integer count) {
        reserve(OrgLimits.all.get('MassEmail'), count);
    }

    static void reserve(OrgLimit daily, Integer count) {
        if (count > daily.most - daily.reserved) {
            throw new HandledException('The daily limit for the org would be exceeded by this request.');
        }
        daily.reserved += count;
    }

    static Messaging.SendEmailError check(Messaging.SingleEmailMessage email) {
        List<String> recipients = new List<String>();
        for (List<String> some : new List<List<String>>{ email.toAddresses, email.ccAddresses, email.bccAddresses }) {
            recipients.addAll(some ?? new List<String>());
        }
        for (String recipient : recipients) {
            if (!(recipient instanceof Id) && recipient?.contains('@') != true) {
                return new Messaging.SendEmailError(StatusCode.INVALID_EMAIL_ADDRESS, 'Email address is invalid: ' + recipient);
            }
        }
        if (recipients.isEmpty() && email.targetObjectId == null) {
            return new Messaging.SendEmailError(StatusCode.REQUIRED_FIELD_MISSING, 'Add a recipient to send an email.');
        }
        if (email.plainTextBody == null && email.htmlBody == null && email.templateId == null) {
            return new Messaging.SendEmailError(StatusCode.REQUIRED_FIELD_MISSING, 'Email body is required.');
        }
        return null;
    }
}
