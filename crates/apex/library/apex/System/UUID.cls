global class UUID {
    String text;

    global static UUID randomUUID() {
        String digits = EncodingUtil.convertToHex(Crypto.generateAesKey(128));
        String variant = '89ab'.mid(Crypto.getRandomInteger() & 3, 1);
        return fromString(digits.replaceFirst('(.{8})(.{4}).(.{3}).(.{3})', '$1-$2-4$3-' + variant + '$4-'));
    }

    global static UUID fromString(String text) {
        if (!Pattern.matches('\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}', text)) {
            throw new IllegalArgumentException('Invalid UUID string: ' + text);
        }
        UUID made = new UUID();
        made.text = text.toLowerCase();
        return made;
    }

    global override String toString() {
        return text;
    }

    global override Boolean equals(Object other) {
        return other instanceof UUID && text == ((UUID) other).text;
    }

    global override Integer hashCode() {
        return text.hashCode();
    }
}
