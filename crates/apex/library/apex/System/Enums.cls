global enum LoggingLevel { NONE, INTERNAL, FINEST, FINER, FINE, DEBUG, INFO, WARN, ERROR }

global enum ApplicationReadWriteMode { DEFAULT, READ_ONLY }
