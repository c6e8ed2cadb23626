public class Late {
    public static final Integer MOST = 6 * 7;
    public static List<String> names = new List<String>{ 'a', 'b' };
}
