from django.contrib import admin

from .models import Product, Supplier

admin.site.register(Supplier, search_fields=["name"], ordering=["name"])
admin.site.register(
    Product,
    list_display=["name", "price", "size", "on_sale"],
    list_editable=["price"],
    list_filter=["size", "on_sale"],
    search_fields=["name"],
    autocomplete_fields=["supplier"],
)
