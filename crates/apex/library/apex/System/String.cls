global class String {
    global static String valueOf(Object value) {
        return value == null ? null : Internal.text(value);
    }

    global static String valueOf(Date day) {
        return day == null ? null : Internal.text(day).substringBefore(' ');
    }

    global static String valueOf(Datetime moment) {
        return moment?.format('yyyy-MM-dd HH:mm:ss');
    }

    global static String valueOfGmt(Datetime moment) {
        return moment?.formatGmt('yyyy-MM-dd HH:mm:ss');
    }

    global static String join(Iterable<Object> items, String separator) {
        return joinTexts(texts(items), separator);
    }

    global static String format(String template, List<Object> arguments) {
        return fill(template, texts(arguments ?? new List<Object>()));
    }

    global String stripHtmlTags() {
        return replaceAll('(?i)<br\\s*/?>', '\n').replaceAll('<[a-zA-Z/!][^>]*>', '').unescapeHtml4().trim();
    }

    static List<String> texts(Iterable<Object> items) {
        if (items instanceof List<String>) {
            return (List<String>) items;
        }
        List<String> texts = new List<String>();
        for (Object item : items) {
            texts.add(valueOf(item));
        }
        return texts;
    }
}
