import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.StringJoiner;

/** Prints what each method of a generated class gives, as wavestep shows values. Floats are given by their bits. */
public class Judge {
    public static void main(String[] arguments) throws Exception {
        java.io.PrintStream out = new java.io.PrintStream(System.out, true, "UTF-8");
        for (int k = 0; k < Integer.parseInt(arguments[0]); k++) {
            try {
                out.println(show(Cases.class.getDeclaredMethod("case" + k).invoke(new Cases())));
            } catch (InvocationTargetException thrown) {
                out.println("throws " + thrown.getCause().getClass().getSimpleName());
            }
        }
    }

    static String show(Object value) {
        if (value instanceof Double) return "double " + Long.toUnsignedString(Double.doubleToLongBits((Double) value));
        if (value instanceof Float) return "float " + Integer.toUnsignedString(Float.floatToIntBits((Float) value));
        if (value instanceof CharSequence) return quote(value.toString(), '"');
        if (value instanceof Character) return quote(value.toString(), '\'');
        if (value instanceof int[]) return java.util.Arrays.toString((int[]) value);
        if (value instanceof List) {
            StringJoiner elements = new StringJoiner(", ", "[", "]");
            for (Object element : (List<?>) value) elements.add(show(element));
            return elements.toString();
        }
        return String.valueOf(value);
    }

    static String quote(String text, char mark) {
        StringBuilder shown = new StringBuilder().append(mark);
        text.codePoints().forEach(code -> {
            int named = "\n\r\t".indexOf(code);
            if (named >= 0) shown.append('\\').append("nrt".charAt(named));
            else if (code == mark || code == '\\') shown.append('\\').append((char) code);
            else if (Character.isISOControl(code) || code >> 11 == 0x1b) shown.append(String.format("\\u%04x", code));
            else shown.appendCodePoint(code);
        });
        return shown.append(mark).toString();
    }
}
