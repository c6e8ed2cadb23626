global class Boolean {
}
