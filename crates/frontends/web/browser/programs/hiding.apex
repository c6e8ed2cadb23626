// A field that a subclass hides, and a number with the name of the command line.
virtual class Base { private Integer size = 1; }
class Derived extends Base { private Integer size = 2; }
Derived both = new Derived();
Integer args = 2;
System.debug(args);
