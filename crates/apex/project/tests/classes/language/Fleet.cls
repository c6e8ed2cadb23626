public class Fleet {
    public static final String HOME = 'Reef';

    public enum Flag { RED, Transient }

    public virtual class Vessel {}

    public static String hail(String port) {
        return 'Ahoy, ' + port;
    }
}
