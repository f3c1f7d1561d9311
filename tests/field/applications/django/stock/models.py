from django.db import models


class Supplier(models.Model):
    name = models.CharField(max_length=50)

    def __str__(self):
        return self.name


class Product(models.Model):
    name = models.CharField(max_length=50)
    price = models.DecimalField(max_digits=8, decimal_places=2)
    size = models.CharField(max_length=1, choices=[("S", "Small"), ("L", "Large")], default="S")
    supplier = models.ForeignKey(Supplier, models.SET_NULL, null=True, blank=True)
    released = models.DateField(null=True, blank=True)
    on_sale = models.BooleanField(default=False)
    notes = models.TextField(blank=True)

    def __str__(self):
        return self.name
