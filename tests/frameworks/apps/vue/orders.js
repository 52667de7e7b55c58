import { api } from "../shared.js";

export default {
  props: ["token"],
  data: () => ({ orders: [], total: null }),
  async created() {
    this.orders = await api("orders", { token: this.token });
  },
  methods: {
    async choose(id) {
      this.total = await api(`order/${id}`, { token: this.token });
    },
  },
  template: `<button v-for="id in orders" class="order" @click="choose(id)">{{ id }}</button>
    <p id="total">{{ total }}</p>`,
};
