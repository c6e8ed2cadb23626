public interface Port {
    Decimal fee(Integer nights, String boat);
    String toString();
}
