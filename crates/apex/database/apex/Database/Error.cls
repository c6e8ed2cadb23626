global class Error {
    StatusCode statusCode;
    String message;
    List<String> fields;

    public Error(StatusCode statusCode, String message, List<String> fields) {
        this.statusCode = statusCode;
        this.message = message;
        this.fields = fields;
    }

    global StatusCode getStatusCode() {
        return statusCode;
    }

    global String getMessage() {
        return message;
    }

    global List<String> getFields() {
        return fields;
    }
}

// The org has no duplicate rules, so no error is one of these.
global class DuplicateError extends Error {
    DuplicateError() {
        super(System.StatusCode.DUPLICATES_DETECTED, null, null);
    }
}
