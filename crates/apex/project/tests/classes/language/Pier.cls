public class Pier {
}
