global class SendEmailResult {
    global Boolean success;
    global List<SendEmailError> errors;

    SendEmailResult(SendEmailError error) {
        success = error == null;
        errors = success ? new List<SendEmailError>() : new List<SendEmailError>{ error };
    }

    global Boolean isSuccess() { return success; }
    global List<SendEmailError> getErrors() { return errors; }
}

global class SendEmailError {
    global StatusCode statusCode;
    global String message, targetObjectId;
    global List<String> fields;

    SendEmailError(StatusCode statusCode, String message) {
        this.statusCode = statusCode;
        this.message = message;
    }

    global StatusCode getStatusCode() { return statusCode; }
    global String getMessage() { return message; }
    global String getTargetObjectId() { return targetObjectId; }
    global List<String> getFields() { return fields; }
}
