public class Tools {
    public static Integer count = 10;
    public static Map<String, Decimal> rates = new Map<String, Decimal>{ 'tax' => 0.20 };

    public static Integer bump(Integer amount) { return count += amount; }
    public static String pick(Integer value) { return 'Integer'; }
    public static String pick(Long value) { return 'Long'; }
    public static String pick(Decimal value) { return 'Decimal'; }
    public static String pick(Object value) { return 'Object'; }

    public static Integer total(List<Integer> all) {
        Integer sum = 0;
        for (Integer each : all) {
            sum += each ?? 0;
        }
        return sum;
    }

    public static List<Integer> add(List<Integer> all, Integer item) {
        all.add(item);
        return all;
    }

    public static Integer safely(Integer divisor) {
        try {
            return 100 / divisor;
        } catch (MathException e) {
            return e.getLineNumber();
        }
    }

    public static Integer save(String name) {
        insert new Account(Name = name);
        return [SELECT COUNT() FROM Account];
    }

    public static Datetime stamp() {
        try {
            return Datetime.now();
        } catch (Exception e) {
            return null;
        }
    }

    public static void spin() {
        for (;;) {
        }
    }
}
