global class Pattern {
    String regex;
    Integer groups;

    Pattern(String regex) {
        this.regex = regex;
        groups = countGroups(regex);
    }

    global static Pattern compile(String regex) {
        return new Pattern(regex);
    }

    global static String quote(String text) {
        return '\\Q' + text.replace('\\E', '\\E\\\\E\\Q') + '\\E';
    }

    global Matcher matcher(String input) {
        return new Matcher(this, input);
    }

    global String pattern() {
        return regex;
    }

    global List<String> split(String input) {
        return input.split(regex);
    }

    global List<String> split(String input, Integer most) {
        return input.split(regex, most);
    }
}
