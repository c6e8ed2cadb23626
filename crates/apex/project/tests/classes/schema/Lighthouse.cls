// It shines.
public class Lighthouse { String site = 'a//b'; /* far */ }
