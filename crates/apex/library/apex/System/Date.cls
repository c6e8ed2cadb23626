global class Date {
    global static Date today() {
        return Datetime.now().date();
    }

    global static Date valueOf(Object value) {
        if (value == null || value instanceof Date) {
            return (Date) value;
        }
        return value instanceof Datetime ? ((Datetime) value).date() : valueOf(String.valueOf(value));
    }

    global static Date parse(String text) {
        UserInfo.needUsLocale();
        return readUs(text);
    }

    global String format() {
        UserInfo.needUsLocale();
        return month() + '/' + day() + '/' + year();
    }

    global Date toStartOfWeek() {
        UserInfo.needUsLocale();
        return addDays(-daysSinceSunday());
    }
}
