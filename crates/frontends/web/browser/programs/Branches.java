public class Branches {
    static int parse(String text) {
        if (text.isEmpty()) throw new IllegalArgumentException("<b>empty");
        return Integer.parseInt(text);
    }

    static int sum(String[] texts) {
        int sum = 0;
        for (int i = 0; i < texts.length; i++) {
            try {
                sum += parse(texts[i]);
            } catch (IllegalArgumentException e) {
                continue;
            }
            boolean isLarge = sum > 5 && i > 0;
            switch (texts[i]) {
                case "1":
                    sum++;
                    break;
                default:
                    if (isLarge) return sum;
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        System.out.println(sum(new String[] {"1", "", "2", "x", "7", "9"}));
    }
}
