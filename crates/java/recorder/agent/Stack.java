package java.wavestep;

/** Keeps the agent out of sight when the stack overflows. */
final class Stack {
    /** Catching resolves these, and the JVM complains aloud if it has to load one with no stack left. */
    private static final Class<?>[] CAUGHT = {
        ClassNotFoundException.class, IllegalStateException.class, InternalError.class, InterruptedException.class,
        NoSuchFieldException.class, NullPointerException.class, SecurityException.class,
    };

    private Stack() {}

    /**
     * Overflows the stack again, in place of an overflow whose trace may have the JDK's methods that the agent
     * called. The agent's own are hidden from traces.
     */
    static StackOverflowError overflow() {
        throw overflow();
    }
}
