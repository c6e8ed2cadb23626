public virtual class Harbour implements Port {
    public static String log = note('static');

    protected String name = note('field');

    {
        note('block');
    }

    public Harbour() {
        this('plain');
    }

    public Harbour(String name) {
        note('made ' + name);
    }

    public static String note(String event) {
        log = (log == null ? '' : log + ', ') + event;
        return log;
    }

    public virtual Decimal fee(Integer nights, String boat) {
        return nights * 10;
    }

    public void close() {
        throw new IllegalArgumentException('The real one ran');
    }

    public String label() {
        return 'instance';
    }
}
