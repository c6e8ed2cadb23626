package java.wavestep;

import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/** Tells wavestep which class the JVM made for each lambda, since nothing in that class says where its body is. */
public final class Lambdas {
    /** By wavestep's number for the lambda. A race can only lose a mark, and then the class is told again. */
    private static boolean[] told = new boolean[0];

    private Lambdas() {}

    /** Rewritten code has just made this object of a lambda or a method reference. */
    public static void made(Object object, int lambda) {
        boolean[] known = told;
        if (lambda >= known.length || !known[lambda]) tell(object.getClass(), lambda);
    }

    @DontInline
    private static void tell(Class<?> made, int lambda) {
        try {
            Agent.ask(Wire.ABOUT_LAMBDA, made.getName() + '\0' + lambda);
            boolean[] known = lambda < told.length ? told : Arrays.copyOf(told, 2 * lambda + 64);
            known[lambda] = true;
            told = known;
        } catch (OutOfMemoryError exhausted) {
            // The program meets the shortage in its own time.
        } catch (StackOverflowError inJdk) {
            throw Stack.overflow();
        }
    }
}
