// What every enum extends.
public abstract class Enum {
}
