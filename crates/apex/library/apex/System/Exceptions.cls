global class AssertException extends Exception {}
global class AsyncException extends Exception {}
global class BigObjectException extends Exception {}
global class CalloutException extends Exception {}
global class DataWeaveScriptException extends Exception {}
global class DuplicateMessageException extends Exception {}
global class EmailException extends Exception {}
global class EmailTemplateRenderException extends Exception {}
global class ExternalObjectException extends Exception {}
global class FatalCursorException extends Exception {}
global class FinalException extends Exception {}
global class FlowException extends Exception {}
global class FormulaEvaluationException extends Exception {}
global class FormulaValidationException extends Exception {}
global class HandledException extends Exception {}
global class IllegalArgumentException extends Exception {}
global class IllegalStateException extends Exception {}
global class InvalidHeaderException extends Exception {}
global class InvalidParameterValueException extends Exception {}
global class JSONException extends Exception {}
global class LimitException extends Exception {}
global class ListException extends Exception {}
global class MathException extends Exception {}
global class NoAccessException extends Exception {}
global class NoDataFoundException extends Exception {}
global class NoSuchElementException extends Exception {}
global class NullPointerException extends Exception {}
global class ProcedureException extends Exception {}
global class RequiredFeatureMissingException extends Exception {}
global class SearchException extends Exception {}
global class SecurityException extends Exception {}
global class SerializationException extends Exception {}
global class SObjectException extends Exception {}
global class StringException extends Exception {}
global class TransientCursorException extends Exception {}
global class TypeException extends Exception {}
global class UnexpectedException extends Exception {}
global class UnsupportedOperationException extends Exception {}
global class VisualforceException extends Exception {}
global class XmlException extends Exception {}

global class QueryException extends Exception {
    global override Map<String, Set<String>> getInaccessibleFields() {
        Map<String, Set<String>> byObject = new Map<String, Set<String>>();
        Guard.groupByObject(Guard.refusedFields(getMessage()), byObject);
        return byObject;
    }
}

// Its text is for a component. Apex sees it only after setMessage.
global class AuraHandledException extends Exception {
    global AuraHandledException(String message) {
        this();
    }
}

// No program sees these two. They say why a run has failed.
public class UnsupportedException extends Exception {}
public class CompileException extends Exception {}
