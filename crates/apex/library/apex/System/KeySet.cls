// The class of what Map.keySet() gives.
public class KeySet extends Set<Object> {
}

// These two hold names in lower case, and find them in any case.
public class NameMap extends Map<String, Object> {
}

public class NameSet extends Set<String> {
}
