global interface Iterable<T> {
    Iterator<T> iterator();
}

global interface Iterator<T> {
    Boolean hasNext();
    T next();
}

global interface Comparable {
    Integer compareTo(Object other);
}

global interface Comparator<T> {
    Integer compare(T left, T right);
}

global interface Callable {
    Object call(String action, Map<String, Object> arguments);
}

global interface StubProvider {
    Object handleMethodCall(
        Object stubbedObject,
        String stubbedMethodName,
        Type returnType,
        List<Type> listOfParamTypes,
        List<String> listOfParamNames,
        List<Object> listOfArgs
    );
}
