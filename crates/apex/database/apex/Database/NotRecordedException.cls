// A debugger's query on a recording selected a field that is in one of the project's files. No program ever sees this.
public class NotRecordedException extends Exception {}
