global class Type {
    global Object newInstance() {
        Object made = blank();
        Integer constructor = plainConstructor();
        return constructor == null ? made : Internal.invoke(constructor, made);
    }
}
