// It hides the standard object.
public class Campaign {
}
