import django
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True, verbosity=0)

from django.contrib.auth.models import Group, User  # noqa: E402
from stock.models import Product, Supplier  # noqa: E402

User.objects.create_superuser("admin", password="field-pass-1")
User.objects.bulk_create(User(username=name, email=f"{name}@example.test") for name in ("ann", "maryann", "bob"))
Group.objects.bulk_create(Group(name=name) for name in ("Sales", "Sales managers", "Support"))
Supplier.objects.bulk_create(Supplier(name=name) for name in ("Acme", "Acme North", *(f"Works {n}" for n in range(60))))
names = ("Kettle", "Kettle Pro", "Mug", "Teapot", *(f"Spoon {n}" for n in range(20)))
Product.objects.bulk_create(Product(name=name, price=10 + index) for index, name in enumerate(names))
