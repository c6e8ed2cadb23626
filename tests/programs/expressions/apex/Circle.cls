public class Circle extends Shape {
    public Circle(Integer size) { super(size); }
    public override Decimal area() { return super.area() * 3.14 / SIDES; }
    public override String toString() { return 'circle of ' + size; }

    public class FlatException extends Exception {
        public override String getMessage() { return 'flat at ' + Shape.made; }
    }
}
