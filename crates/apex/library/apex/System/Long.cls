global class Long {
    global String format() {
        UserInfo.needUsLocale();
        return Internal.groupDigits(this);
    }
}
