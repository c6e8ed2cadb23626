global class Time {
}
