public virtual class Shape {
    public static final Integer SIDES = 4;
    public static Integer made = 0;
    public enum Color { RED, GREEN }
    public enum Light { GREEN, AMBER }

    public Integer size = 1;
    public String label;
    public Color color = Shape.Color.GREEN;
    public Account owner;

    public Integer twice { get { return size * 2; } }
    public Integer same { get { return size; } }
    public List<Integer> cached {
        get {
            if (cached == null) {
                cached = new List<Integer>{ size, size + 1 };
            }
            return cached;
        }
    }
    public static String title { get { return 'shape ' + made; } }

    public Shape(Integer size) {
        this.size = size;
        made++;
    }

    public Integer getSize() { return size; }
    public virtual Decimal area() { return size * size; }

    public Shape grow(Integer amount) {
        size += amount;
        return this;
    }

    public Boolean equals(Object other) { return other instanceof Shape && ((Shape) other).size == size; }
    public Integer hashCode() { return size; }
}
