import java.math.BigDecimal;
import java.math.RoundingMode;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;

/** Prints seeded cases, one a line: an Apex expression, a tab, and the Apex literal of what Java gives for it. */
public class Cases {
    static final Random RANDOM = new Random(8);

    public static void main(String[] arguments) {
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            patterns();
            decimals();
            dates();
            texts();
        }
    }

    static void patterns() {
        String regex = pick("", "", "", "(?i)", "(?m)", "(?s)") + regex(2);
        String input = some(7, "a", "b", "A", "1", "-", " ", "\n", "\r\n", ".", "é");
        String arguments = literal(input) + ".%s(" + literal(regex) + ", %s)";
        print(arguments.formatted("replaceAll", "'<$0>'"), () -> input.replaceAll(regex, "<$0>"));
        int most = RANDOM.nextInt(4) - 1;
        print("String.join(" + arguments.formatted("split", most) + ", '|')", () -> String.join("|", input.split(regex, most)));
        print("Pattern.matches(" + literal(regex) + ", " + literal(input) + ")", () -> input.matches(regex));
    }

    static String regex(int depth) {
        StringBuilder made = new StringBuilder();
        for (int i = RANDOM.nextInt(3); i >= 0; i--) {
            String repeat = pick("", "", "", "*", "+", "?", "*?", "++", "{1,2}");
            made.append(switch (RANDOM.nextInt(depth == 0 ? 6 : 8)) {
                case 0 -> pick("^", "$", "\\b", "\\Z", "(?=a)", "(?<!b)");
                case 1, 2 -> pick("[", "[^") + pick("a-c", "\\w", "\\s", "-", "\\W") + some(2, "\\d", ".", "A-Z", "é", "\\-") + "]" + repeat;
                case 3, 4, 5 -> pick("a", "b", ".", "\\.", "\\w", "\\D", "\\s", "\\p{Alpha}", "\\p{L}", "\\Q-\\E") + repeat;
                default -> pick("(", "(?:") + regex(depth - 1) + "|" + regex(depth - 1) + ")" + pick("", "?");
            });
        }
        return made.toString();
    }

    static void decimals() {
        BigDecimal first = decimal(), second = decimal();
        RoundingMode mode = RoundingMode.values()[RANDOM.nextInt(8)];
        int scale = RANDOM.nextInt(8) - 2;
        String own = "Decimal.valueOf('" + first + "')", rounding = scale + ", RoundingMode." + mode + ")";
        print(own + ".setScale(" + rounding, () -> first.setScale(scale, mode));
        print(own + ".divide(Decimal.valueOf('" + second + "'), " + rounding, () -> first.divide(second, scale, mode));
        print(own + ".pow(" + (scale + 2) + ")", () -> first.pow(scale + 2));
        print(own + ".stripTrailingZeros()", first::stripTrailingZeros);
        print(own + ".toPlainString()", first::toPlainString);
        print(own + ".doubleValue()", first::doubleValue);
        print(own + ".format()", () -> java.text.NumberFormat.getInstance(Locale.US).format(first));
    }

    static BigDecimal decimal() {
        return BigDecimal.valueOf((RANDOM.nextInt(41) - 20) * Long.parseLong(pick("1", "5", "125", "1000")), RANDOM.nextInt(10) - 2);
    }

    static void dates() {
        long moment = RANDOM.nextLong(100_000_000_000L, 1_600_000_000_000L);
        String zone = pick("GMT", "America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata", "Australia/Sydney", "GMT-3:30");
        String layout = "y yy YYYY M MMM MMMM w W D dd F E EEEE u a H k K hh m s S SSS z Z X XXX G 'o''clock'";
        SimpleDateFormat format = new SimpleDateFormat(layout, Locale.US);
        format.setTimeZone(TimeZone.getTimeZone(zone));
        print("Datetime.newInstance(" + moment + "L).format(" + literal(layout) + ", '" + zone + "')", () -> format.format(new Date(moment)));
    }

    static void texts() {
        String text = some(8, "a", "b", "é", "😀"), part = some(2, "a", "b", "é");
        int index = RANDOM.nextInt(10) - 1;
        print(literal(text) + ".lastIndexOf(" + literal(part) + ")", () -> text.lastIndexOf(part));
        print(literal(text) + ".indexOf(" + literal(part + "a") + ", " + index + ")", () -> text.indexOf(part + "a", index));
        print(literal(text) + ".lastIndexOf(" + literal(part + "a") + ", " + index + ")", () -> text.lastIndexOf(part + "a", index));
        print(literal(text) + ".compareTo(" + literal(part) + ")", () -> text.compareTo(part));
        print(literal(text) + ".codePointAt(" + index + ")", () -> text.codePointAt(index));
        String template = some(5, "{0}", "{1}", "'", "''", "}", "x", "{x}");
        print("String.format(" + literal(template) + ", new List<String>{ 'a' })", () -> MessageFormat.format(template, "a"));
    }

    static void print(String expression, Callable<Object> result) {
        String expected;
        try {
            expected = result.call().toString();
        } catch (Exception thrown) {
            expected = "throws";
        }
        System.out.println(expression + "\t" + literal(expected));
    }

    static String pick(String... choices) {
        return choices[RANDOM.nextInt(choices.length)];
    }

    static String some(int most, String... choices) {
        return RANDOM.ints(RANDOM.nextInt(most + 1), 0, choices.length).mapToObj(i -> choices[i]).collect(Collectors.joining());
    }

    static String literal(String text) {
        return text.chars()
                .mapToObj(c -> c == '\'' || c == '\\' ? "\\" + (char) c : c < ' ' || c > '~' ? "\\u%04x".formatted(c) : "" + (char) c)
                .collect(Collectors.joining("", "'", "'"));
    }
}
