global class Double {
    global String format() {
        UserInfo.needUsLocale();
        return Internal.groupDigits(this);
    }
}
