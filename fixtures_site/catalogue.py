"""The fixed data every visitor starts from. Money is in cents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Product:
    slug: str
    name: str
    cents: int
    stock: int
    description: str


PRODUCTS = (
    Product("kettle", "Kettle", 2900, 40, "Boils 1.5 litres, then switches itself off."),
    Product("kettle-pro", "Kettle Pro", 7900, 15, "Gooseneck spout, exact to the degree."),
    Product("travel-kettle", "Travel Kettle", 1900, 25, "Half a litre, dual voltage, packs small."),
    Product("toaster", "Toaster", 4500, 12, "Two wide slots, seven shades."),
    Product("teapot", "Teapot", 2400, 18, "Glazed stoneware with a steel infuser."),
    Product("coffee-grinder", "Coffee Grinder", 5900, 4, "Ceramic burrs, turned by hand."),
    Product("french-press", "French Press", 3400, 22, "Heatproof glass, enough for four cups."),
    Product("mug", "Mug", 1250, 60, "A thick wall and a generous handle."),
)

COUNTRIES = (
    "Argentina", "Australia", "Austria", "Belgium", "Brazil", "Canada", "Chile", "Czechia", "Denmark", "Egypt",
    "Estonia", "Finland", "France", "Germany", "Greece", "Iceland", "India", "Ireland", "Italy", "Japan",
    "Kenya", "Mexico", "Morocco", "Netherlands", "New Zealand", "Norway", "Peru", "Poland", "Portugal", "Singapore",
    "South Africa", "South Korea", "Spain", "Sweden", "Switzerland", "Thailand", "United Kingdom", "United States",
    "Uruguay", "Vietnam",
)  # fmt: skip

CITIES = ("Amsterdam", "Berlin", "Bergen", "Bern", "Lisbon", "London", "Lyon", "Osaka", "Oslo", "Paris", "Tokyo")

SHIPPING_CENTS = {"Standard": 0, "Express": 900}
