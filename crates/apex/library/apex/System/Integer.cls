global class Integer {
    global String format() {
        UserInfo.needUsLocale();
        return Internal.groupDigits(this);
    }
}
