global class Decimal {
    global String format() {
        UserInfo.needUsLocale();
        return Internal.groupDigits(this);
    }
}
