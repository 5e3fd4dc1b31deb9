"""From a formulation to a certified Solution."""
