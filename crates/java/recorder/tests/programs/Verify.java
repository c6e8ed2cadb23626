import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Has the JVM verify each class in a zip as a new version of the class of that name, and prints the outcome.
 * Each is offered together with a definition that is refused afterwards, so that none is ever installed.
 */
public class Verify {
    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    public static void main(String[] args) throws Exception {
        ClassDefinition refused = new ClassDefinition(Verify.class, new byte[] {-54, -2, -70, -66, 0, 0, 127, 0, 0, 0});
        StringBuilder report = new StringBuilder();
        try (ZipFile zip = new ZipFile(args[0])) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                report.append(verify(entry.getName(), zip.getInputStream(entry).readAllBytes(), refused));
                report.append(' ').append(entry.getName()).append('\n');
            }
        }
        System.out.print(report);
    }

    static String verify(String name, byte[] bytes, ClassDefinition refused) throws Exception {
        Class<?> original;
        try {
            original = Class.forName(name, false, Verify.class.getClassLoader());
            original.getDeclaredMethods();
        } catch (LinkageError needsAnotherLibrary) {
            return "unloadable";
        }
        if (!instrumentation.isModifiableClass(original)) return "unloadable";
        try {
            instrumentation.redefineClasses(new ClassDefinition(original, bytes), refused);
            return "installed";
        } catch (UnsupportedClassVersionError reachedTheSecond) {
            return "verified";
        } catch (UnsupportedOperationException hasOtherMembers) {
            // The JVM adds members to its event classes as they load, so these are verified in a loader of their own.
            new ClassLoader() {{ defineClass(name, bytes, 0, bytes.length).getDeclaredMethods(); }};
            return "verified";
        } catch (LinkageError | RuntimeException failure) {
            return failure.getClass().getSimpleName();
        }
    }
}
