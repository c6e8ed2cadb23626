public class Quay extends Harbour {
    public static String label() {
        return 'static';
    }
}
