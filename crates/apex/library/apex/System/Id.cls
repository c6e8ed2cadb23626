global class Id {
}
