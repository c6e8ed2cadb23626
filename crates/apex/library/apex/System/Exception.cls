// Native methods set and read these fields by name.
global abstract class Exception {
    String message;
    Exception cause;
    String stackTrace;
    Integer lineNumber;

    global Exception() {
        message = 'Script-thrown exception';
    }

    global Exception(String message) {
        this.message = message;
    }

    global Exception(Exception cause) {
        this('Script-thrown exception', cause);
    }

    global Exception(String message, Exception cause) {
        this.message = message;
        this.cause = cause;
    }

    global virtual String getMessage() {
        return message;
    }

    global virtual void setMessage(String message) {
        this.message = message;
    }

    global virtual Exception getCause() {
        return cause;
    }

    global void initCause(Exception cause) {
        if (this.cause != null) {
            throw new TypeException('Cause has already been set');
        }
        this.cause = cause;
    }

    global virtual Integer getLineNumber() {
        return lineNumber;
    }

    global virtual String getStackTraceString() {
        return stackTrace;
    }

    global virtual String getTypeName() {
        return Internal.typeOf(this).getName();
    }

    global virtual override String toString() {
        // The platform's own IllegalArgumentException is written in Apex, and prints as a project's exception does.
        Boolean isBuiltIn = Internal.isLibrary(this) && !(this instanceof IllegalArgumentException);
        return (isBuiltIn ? getTypeName() : Internal.describe(this, false)) + ': ' + getMessage();
    }

    global virtual Map<String, Set<String>> getInaccessibleFields() {
        throw new TypeException('Procedure is only valid for System.QueryException');
    }

    // Only a DmlException answers these.
    global virtual Integer getNumDml() { throw notDml(); }
    global virtual Integer getDmlIndex(Integer index) { throw notDml(); }
    global virtual String getDmlId(Integer index) { throw notDml(); }
    global virtual String getDmlMessage(Integer index) { throw notDml(); }
    global virtual StatusCode getDmlType(Integer index) { throw notDml(); }
    global virtual String getDmlStatusCode(Integer index) { throw notDml(); }
    global virtual List<String> getDmlFieldNames(Integer index) { throw notDml(); }
    global virtual List<SObjectField> getDmlFields(Integer index) { throw notDml(); }

    static Exception notDml() {
        return new TypeException('Procedure is only valid on System.DmlException and System.EmailException');
    }
}
