from .backtest import Backtest as Backtest
