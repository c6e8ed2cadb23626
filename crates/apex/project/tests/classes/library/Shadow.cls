public virtual class Shadow {
    public static String Test = 'a field';
}
